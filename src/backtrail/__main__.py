from backtrail.cli import script

script()
