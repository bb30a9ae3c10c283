"""Commands that throw work, data or processes away."""

import re

_DESTRUCTIVE = r"""(?ix)
    (?:^|[\s;&|(/"'])(?:rm|rmdir|rimraf|unlink|shred|dd|mkfs\S*|truncate|kill|pkill|killall|dropdb|Remove-Item)(?:\s|$)
  | \bgit\b.*\s(?: reset\s.*--hard | clean\b | restore\b | stash\s(?:drop|clear) | filter-(?:branch|repo)
      | worktree\sremove
      | (?:checkout|switch)\s(?:.*\s)?(?:--|-f|--force|--ours|--theirs|--discard-changes|\.|\S+\.[a-z]+|\S+/)(?:\s|$)
      | push\b.*\s(?:-f|--force|--delete|--mirror|[+:]\w) | (?:branch|tag|update-ref)\s.*(?:-d|--delete)\b )
  | \b(?:drop\s(?:table|database|schema)|delete\sfrom|flushall|flushdb)\b
  | [\s:](?:-{0,2}delete|destroy|prune|purge|drop|flush)(?:\s|$) | \b(?:db|migrate)[\s:](?:reset|fresh)\b
  | \bdown\s.*(?:-v|--volumes)\b | \bch(?:mod|own)\s-R | \brmtree\b
"""


def is_destructive(command: str) -> bool:
    return re.search(_DESTRUCTIVE, command[:2000]) is not None
