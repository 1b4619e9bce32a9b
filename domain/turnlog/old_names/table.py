"""Every public path and name of an earlier release that has changed since, and what it is now."""


def _moved(old: str, new: str, modules: str) -> dict[str, str]:
    """Modules that went from one package to another, and kept their own names."""
    return {f"turnlog.{old}.{name}": f"turnlog.{new}.{name}" for name in modules.split()}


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
    **_moved(
        "games.aeroplane_chess", "games.aeroplane_chess.presentation", "drawing narration terminal"
    ),
    **_moved("games.aeroplane_chess", "games.aeroplane_chess.rules", "decisions flight turns"),
    **_moved("games.machi_koro", "games.machi_koro.presentation", "drawing narration terminal"),
    **_moved(
        "games.machi_koro", "games.machi_koro.rules", "buying decisions income purple rolling turns"
    ),
    **_moved("games.monopoly", "games.monopoly.presentation", "drawing narration"),
    **_moved(
        "games.monopoly",
        "games.monopoly.rules",
        "building insolvency landing mortgages pauses rent selling shortage sites taxes timing",
    ),
    **_moved("games.monopoly_go", "games.monopoly_go.presentation", "drawing narration terminal"),
    **_moved(
        "games.monopoly_go",
        "games.monopoly_go.rules",
        "building decisions heists moving secrecy shutdowns turns",
    ),
    **_moved("games.monopoly_space", "games.monopoly_space.presentation", "drawing narration"),
    **_moved(
        "games.monopoly_space",
        "games.monopoly_space.rules",
        "domes gravity landing properties resources warp_run wild_times",
    ),
    **_moved("games.monza", "games.monza.presentation", "drawing narration terminal"),
    **_moved("games.monza", "games.monza.rules", "bonus decisions driving routes steps turns"),
    **_moved("parts", "monopoly_common", "game invariants"),
    **_moved(
        "parts", "monopoly_common.model", "board_checks citations evolve position track variant"
    ),
    **_moved("parts", "monopoly_common.presentation", "drawing narration summary"),
    **_moved(
        "parts",
        "monopoly_common.rules",
        "auction bankruptcy cards deeds ending jail landing moving offers payments rent turns",
    ),
    **_moved("parts", "monopoly_common.trading", "haggling trade_choices trades"),
    "turnlog.games.monopoly.rules": "turnlog.games.monopoly.variant",
    "turnlog.games.monopoly_space.rules": "turnlog.games.monopoly_space.variant",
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

_TOLD = "bot describe explain label figures show draw_board draw evolve check"
_DECIDED = "setup decide awaited legal default"

STATIC_METHODS = {
    "aeroplane_chess.game": f"{_TOLD} {_DECIDED} resign",
    "machi_koro.game": f"{_TOLD} {_DECIDED}",
    "monopoly.game": _TOLD,
    "monopoly.variant": "land play_card tell_card tell_small_print check_tradable transfer_fees "
    "raisable raise_money after_bankruptcy",
    "monopoly_go.game": f"{_TOLD} {_DECIDED} out_of_turn resign view redact resample",
    "monopoly_space.game": _TOLD,
    "monopoly_space.variant": "land pass_over wins_on_go play_card tell_card score",
    "monza.game": f"{_TOLD} {_DECIDED}",
}
"""Methods that could be called on the class itself, by the module of `turnlog.games` that has the
class. Each of these classes is decorated with `keeps_static_methods`."""
