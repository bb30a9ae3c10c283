"""Words that say nothing of a text's subject, in English and Russian."""

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by can could d
    did didn do does doesn doing don during each for from had has have having he her here hers him his how i if in into
    is isn it its just ll m me might my no nor not of on onto or other our ours out over re s shall she should so some
    such t than that the their theirs them then there these they this those through to too under until up us ve very
    was wasn we were what when where whether which while who whom whose why will with would you your yours
    а был была были было бы в во вы где да для до же за и из или к как какой когда ли мы на не но о об он она они от по
    почему при с со то у что это я""".split()  # noqa: SIM905
)
