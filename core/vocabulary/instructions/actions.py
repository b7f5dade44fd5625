"""Finding the verb in "make the brown dog jump", and putting it as a caption would."""

import re

from ..noun_phrases import PREPOSITION
from ..things import present_participle

# Without a parser, only a list can tell "the dog bark" from "the dog bowl".
_VERBS = """
    accelerate applaud approach back bark bend blink bounce bow brake breathe brush burst carry catch chase
    cheer chew clap climb close come cook crawl cross crouch cry dance dig dive do drift drink drive drop
    eat exchange face fall fight flap flip float flutter fly fold follow frown gallop gather get give glide
    go grab graze greet hit hold hop hover hug jog juggle jump kick kiss kneel land laugh lean leap leave
    lick lie lift look lower march meow move nod open pass perform pick play point pounce pour pull push put
    raise reach read rear remain rest reverse ride rise roar roll rotate row rub run sail salute scatter
    scratch shake shout shrug sing sink sit skate ski skip sleep slide slow smile sniff speak speed spin
    spread sprint squat stand start stay step stop stretch swap sway swerve swim swing take talk throw tilt
    toss touch trot turn twirl type wag wake walk wander wave whistle wink wipe work write yawn
"""
_ANY_VERB = "|".join(_VERBS.split())
_VERB = re.compile(rf"(?<= )(?:\w+ly |both |all )?(?P<verb>{_ANY_VERB})(?![\w'-])", re.I)
# The first word, unless it ends in -ing already, and each verb after "and" or "then".
_PLAIN_VERB = re.compile(
    rf"^(?!\w{{2,}}ing\b(?<!swing|bring))\w+|(?:(?<= and )|(?<= then ))(?:{_ANY_VERB})\b"
)
_THIRD_PERSON = re.compile(r"(?:^|(?<= and ))(\w+?)(?:(?<=[cs]h)es|s)\b")
_OPEN_END = re.compile(rf"\b(?:an?|the|his|her|its|their|and|{PREPOSITION})$|'s$", re.I)
_LOOKS = re.compile(r"look(?! (?:at|up|down|around|away|back|left|right|to|over|into)\w*\b)", re.I)
_OLD_ACTION = re.compile(r",? (?:instead of|rather than) .*", re.I)


def split_action(words: str) -> tuple[str, str] | None:
    """Who is to act, and the action. None if no verb of movement follows a noun phrase."""
    for found in _VERB.finditer(words):
        actor = words[: found.start()].strip()
        action = words[found.start("verb") :]
        if not _OPEN_END.search(actor) and not _LOOKS.match(action):
            return actor, _OLD_ACTION.sub("", action)
    return None


def as_an_order(action: str) -> str:
    """Turns "melts and vanishes" into "melt and vanish"."""
    return _THIRD_PERSON.sub(r"\1", action)


def under_way(action: str) -> str:
    """Turns "sit down and wave" into "sitting down and waving"."""
    action = re.sub(r"^start (?:to )?", "", action, flags=re.I)
    return _PLAIN_VERB.sub(lambda verb: present_participle(verb[0].lower()), action)
