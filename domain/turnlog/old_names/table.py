"""Every public path and name of an earlier release that has changed since, and what it is now."""

MODULES = {
    "turnlog.engine.acts": "turnlog.match.model.actions",
    "turnlog.engine.bots": "turnlog.match.bots",
    "turnlog.engine.catalog": "turnlog.match.gameplay.catalog",
    "turnlog.engine.clocks": "turnlog.match.rules.clocks",
    "turnlog.engine.describing": "turnlog.match.describing",
    "turnlog.engine.draft": "turnlog.match.rules.draft",
    "turnlog.engine.entry": "turnlog.match.model.entry",
    "turnlog.engine.envelope": "turnlog.match.gameplay.envelope",
    "turnlog.engine.judge": "turnlog.match.rules.judge",
    "turnlog.engine.lobby": "turnlog.match.rules.lobby",
    "turnlog.engine.match": "turnlog.match.aggregate",
    "turnlog.engine.moment": "turnlog.match.model.state",
    "turnlog.engine.narration": "turnlog.match.narration",
    "turnlog.engine.plain": "turnlog.engine.proto_dict",
    "turnlog.engine.play": "turnlog.match.gameplay.play",
    "turnlog.engine.seating": "turnlog.match.model.seating",
    "turnlog.engine.terms": "turnlog.match.model.config",
    "turnlog.engine.texts": "turnlog.match.model.erasable",
    "turnlog.engine.times": "turnlog.match.model.times",
    "turnlog.engine.views": "turnlog.match.views",
    "turnlog.engine.words": "turnlog.engine.text",
}

NAMES = {
    "Act": "Action",
    "Moment": "MatchState",
    "Origin": "FirstEntry",
    "Terms": "MatchConfig",
    "bot_act": "bot_action",
    "clock_act": "clock_action",
    "new_terms": "new_config",
}
"""Classes and functions of the modules above."""

ARGUMENTS = {
    "act": "action",
    "asks": "decisions",
    "brief": "settings",
    "moment": "match_state",
    "origin": "first_entry",
    "terms": "config",
}
"""Of the functions in the modules above, and of the methods of the classes below."""

ATTRIBUTES = {
    "Draft": {"act": "action", "asks": "decisions"},
    "Match": {"now": "head"},
    "MatchConfig": {"brief": "settings"},
    "MatchState": {"asks": "decisions", "origin": "first_entry", "terms": "config"},
    "RecordWriter": {},
}
"""Each of these classes is decorated with `keeps_old_names`."""
