"""All masking rules, in order. Of two that find the same secret, the earlier gives its kind.

Archives know their turns by text that released rules masked, so rules are only added, and never changed.
"""

from backtrail.masking.rules_v2 import RULES_V2
from backtrail.masking.rules_v3 import RULES_V3
from backtrail.masking.token_rules import ANY_TOKEN_HINT, TOKEN_RULES

RULES_VERSION = 3  # raise it when the rules find more, so that stored text is masked again
RULES = (*TOKEN_RULES, *RULES_V2, *RULES_V3)
ANY_HINT = "|".join([ANY_TOKEN_HINT, *dict.fromkeys(rule.hint for rule in (*RULES_V2, *RULES_V3))])
