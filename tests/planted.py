"""A made-up corpus in which the right answers are known."""

import random

# "crane" alone belongs to two topics.
AMBIGUOUS = "crane"
TOPICS = {
    "birds": "crane heron stork egret marsh reed nest feather wing beak wading flock pond migrate",
    "building": "crane hoist winch derrick steel girder cable concrete tower lift scaffold site "
    "bolt welder",
    "cooking": "oven flour butter sugar dough bake knead pastry recipe yeast loaf whisk salt crust",
    "music": "violin cello flute melody chord rhythm concert tune choir tempo piano opera song hum",
    "law": "judge jury verdict court lawyer appeal witness trial statute plea bail oath clerk writ",
    "space": "orbit planet comet rocket moon galaxy telescope star launch nebula probe lunar solar "
    "crater",
}
FILLERS = "the a of and in with near by"


def planted_texts(count=600, seed=0):
    """Documents of four sentences, each on one topic. The topics take turns."""
    chance = random.Random(seed)
    topics = [words.split() for words in TOPICS.values()]

    def sentence(topic):
        words = [chance.choice(FILLERS.split()) for _ in range(3)] + chance.sample(topic, 7)
        chance.shuffle(words)
        return " ".join(words).capitalize() + "."

    return [" ".join(sentence(topics[i % len(topics)]) for _ in range(4)) for i in range(count)]
