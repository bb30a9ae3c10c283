"""Commands that throw work, data or processes away."""

import re

_DESTRUCTIVE = r"""(?ix)
    (?:^|[\s;&|(/"'])(?:rm|rmi|rmdir|rimraf|unlink|shred|dd|mkfs\S*|truncate|p?kill(?:all|-port)?|dropdb|Remove-Item)(?:\s|$)
  | \bgit(?:\s-C\s\S+|\s--\S+)*\s(?: reset\s.*--hard | clean\b | restore\s(?!--staged(?!.*\s(?:-W|--worktree)))
      | stash\s(?:drop|clear) | filter-(?:branch|repo) | worktree\sremove | \S+\s--abort
      | (?:checkout|switch)\s(?!(?-i:-[bc])\s)(?:.*\s)?
        (?:--|-f|-B|-C|--force|--ours|--theirs|--discard-changes|\.|\S+\.[a-z]+|\S+/|HEAD\S*\s\S+)(?:\s|$)
      | push\b.*\s(?:-f|--force|--delete|--mirror|[+:]\w) | (?:branch|tag|update-ref)\s.*(?:-d|--delete)\b )
  | \b(?:drop\s(?:table|database|schema)|delete\sfrom|flushall|flushdb|fuser\s-k|s3\srb|helm\suninstall)\b
  | [\s:](?:-{0,2}delete|destroy|prune|purge|drop|flush|downgrade|wipe|--force-reset|--accept-data-loss)(?:\s|$)
  | \b(?:db|migrate)[\s:_-](?:reset|fresh|drop)\b | \b(?:reset|clean|drop)[:_-]db\b
  | \bdown\s.*(?:-v|--volumes)\b | \bch(?:mod|own)\s-R | \b(?:rmtree|os\.remove|unlink(?:Sync)?|rmSync)\(
  | (?:^|[;&]\s)(?::|true|echo(?:\s-n)?(?:\s['"]{2})?|cat\s/dev/null)\s>\s
"""


def is_destructive(command: str) -> bool:
    return re.search(_DESTRUCTIVE, command[:20_000]) is not None
