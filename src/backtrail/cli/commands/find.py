"""Find exact words in what was asked, answered or attached."""

from backtrail.cli.app import App
from backtrail.cli.options import FILTERS, READING, Args, Option, limit

GROUP = ("search", 1)
EXAMPLES = ['find "connection pool"', "find --in c migrate"]
OPTIONS = [
    Option("phrase", "the words, in any case", value="TEXT", many=True),
    Option("--in", "only questions, answers, material, thinking or commands; or all five", choices=(*"qamtc", "all")),
    limit(),
    *FILTERS,
    *READING,
]


def run(args: Args, app: App) -> None:
    from backtrail.query.search.find import find
    from backtrail.render.search.find import find_lines

    phrase, filters = " ".join(args.phrase), app.filters
    app.answer_question(
        find(app.current(), phrase, within=vars(args)["in"], limit=args.limit, filters=filters), find_lines
    )
