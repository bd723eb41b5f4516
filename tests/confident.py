"""A call of eight amounts, and an engine whose confidence in each is known."""

# (said, heard, confidence): four sure and right, two doubtful, one hopeless and one missed.
AMOUNTS = [
    ("two", "two", 0.95),
    ("three", "three", 0.9),
    ("four", "four", 0.95),
    ("five", "five", 0.9),
    ("six", "six", 0.6),
    ("seven", "eleven", 0.6),
    ("eight", "eighty", 0.2),
    ("nine", None, None),
]
SAID = "\n".join(f"pay {said} dollars." for said, _, _ in AMOUNTS)


def heard():
    """For each sentence, its words with their confidences."""
    return [[("pay", 0.95), (word, c), ("dollars.", 0.95)] for _, word, c in AMOUNTS if word]


def ctm(rescored=float):
    return "".join(
        f"call A {line * 5 + at * 0.3:.1f} 0.3 {word} {rescored(score)}\n"
        for line, words in enumerate(heard())
        for at, (word, score) in enumerate(words)
    )
