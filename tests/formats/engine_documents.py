"""Small responses, written from each vendor's documented layout."""

# One overlapping exchange, as (channel, word, punctuation, start_s, end_s) in order of time.
WORDS = [(0, "Good", "", 0, 0.5), (1, "Hi", "!", 0.25, 0.5), (0, "morning", ".", 0.5, 1)]
SIDES = [[word for word in WORDS if word[0] == side] for side in (0, 1)]


def text(words):
    return " ".join(word + mark for _, word, mark, _, _ in words)


def amazon_items(words, labelled):
    for side, word, mark, start, end in words:
        label = {"channel_label": f"ch_{side}"} if labelled else {}
        best = [{"content": word, "confidence": "0.5"}]
        times = {"start_time": str(start), "end_time": str(end)}
        yield {"type": "pronunciation", "alternatives": best, **times, **label}
        if mark:
            yield {"type": "punctuation", "alternatives": [{"content": mark}], **label}


def speechmatics_results():
    for side, word, mark, start, end in WORDS:
        common = {"channel": ["Left", "Right"][side], "start_time": start, "end_time": end}
        yield {"type": "word", "alternatives": [{"content": word, "speaker": "UU"}], **common}
        if mark:
            yield {"type": "punctuation", "alternatives": [{"content": mark}], **common}


def google_results(tag, start_key, end_key):
    return [
        {
            tag: side + 1,
            "alternatives": [
                {
                    "transcript": text(words),
                    "words": [
                        {"word": w + m, end_key: f"{e}s"} | ({start_key: f"{s}s"} if s else {})
                        for _, w, m, s, e in words
                    ],
                }
            ],
        }
        for side, words in enumerate(SIDES)
    ]


def google_batch(file):
    return {"name": "operation", "done": True, "response": {"results": {"gs://b/a.wav": file}}}


def azure_span(start, end, unit, per_s):
    return {f"offset{unit}": start * per_s, f"duration{unit}": (end - start) * per_s}


TWO_CHANNELS = {
    "amazon": {"results": {"transcripts": [], "items": list(amazon_items(WORDS, True))}},
    "amazon, older": {
        "results": {
            "transcripts": [],
            "items": list(amazon_items(WORDS, False)),
            "channel_labels": {
                "channels": [
                    {"channel_label": f"ch_{side}", "items": list(amazon_items(words, False))}
                    for side, words in enumerate(SIDES)
                ]
            },
        }
    },
    "assemblyai": {
        "id": "1",
        "status": "completed",
        "text": text(WORDS),
        "words": [
            {"text": w + m, "start": s * 1000, "end": e * 1000, "channel": str(side + 1)}
            for side, w, m, s, e in WORDS
        ],
    },
    "azure fast": {
        "phrases": [
            {
                "channel": side,
                "text": text(words),
                "words": [
                    {"text": w + m, **azure_span(s, e, "Milliseconds", 1000)}
                    for _, w, m, s, e in words
                ],
            }
            for side, words in enumerate(SIDES)
        ]
    },
    "azure batch": {
        "recognizedPhrases": [
            {
                "channel": side,
                "nBest": [
                    {
                        "display": text(words),
                        "words": [
                            {"word": w.lower(), **azure_span(s, e, "InTicks", 10**7)}
                            for _, w, _, s, e in words
                        ],
                    },
                    {"display": "a worse guess"},
                ],
            }
            for side, words in enumerate(SIDES)
        ]
    },
    "deepgram": {
        "results": {
            "channels": [
                {
                    "alternatives": [
                        {
                            "transcript": text(words),
                            "words": [{"word": w, "start": s, "end": e} for _, w, _, s, e in words],
                        }
                    ]
                }
                for words in SIDES
            ]
        }
    },
    "elevenlabs": {
        "transcripts": [
            {
                "channel_index": side,
                "words": [
                    {"type": "audio_event", "text": "(door slams)"},
                    *(
                        {"type": "word", "text": w + m, "start": s, "end": e}
                        for _, w, m, s, e in ws
                    ),
                ],
            }
            for side, ws in enumerate(SIDES)
        ]
    },
    "google v1": {"results": google_results("channelTag", "startTime", "endTime")},
    "google, python": {"results": google_results("channel_tag", "start_offset", "end_offset")},
    "google v2": google_batch(
        {
            "inlineResult": {
                "transcript": {"results": google_results("channelTag", "startOffset", "endOffset")}
            }
        }
    ),
    "speechmatics": {
        "format": "2.9",
        "metadata": {"transcription_config": {"channel_diarization_labels": ["Left", "Right"]}},
        "results": list(speechmatics_results()),
    },
}
WHISPERX = {
    "segments": [
        {
            "start": 1,
            "end": 3,
            "text": " It costs £15 long-term.",
            "speaker": "SPEAKER_00",
            "avg_logprob": -0.5,
            "words": [
                {"word": " It", "start": 1, "end": 1.25, "score": 0.5},
                {"word": "costs", "start": 1.25, "end": 1.5, "probability": 0.75},
                {"word": "£15"},
                {"word": " long", "start": 2, "end": 2.5},
                {"word": "-term.", "start": 2.5, "end": 3},
            ],
        }
    ]
}
WHISPER_CPP = {
    "model": {"type": "base"},
    "transcription": [
        {
            "offsets": {"from": 0, "to": 900},
            "text": " Hello Ash",
            "tokens": [
                {"text": "[_BEG_]"},
                {"text": " Hel", "offsets": {"from": 100, "to": 200}, "p": 0.5},
                {"text": "lo", "offsets": {"from": 200, "to": 400}},
                {"text": " Ash"},
            ],
        },
        {"offsets": {"from": 900, "to": 1500}, "text": "worth here"},
    ],
}
REV_AI = {
    "monologues": [
        {
            "speaker": 1,
            "elements": [
                {"type": "text", "value": "Say", "ts": 1, "end_ts": 2},
                *({"type": "punct", "value": mark} for mark in ', "'),
                {"type": "unknown", "value": "<inaudible>"},
                {"type": "punct", "value": '"'},
            ],
        }
    ]
}
FAILED = [
    {"TranscriptionJob": {"TranscriptionJobStatus": "FAILED", "FailureReason": "bad audio"}},
    {"id": "1", "status": "error", "error": "bad audio", "text": None},
    {
        "self": "/speechtotext/1",
        "status": "Failed",
        "properties": {"error": {"message": "bad audio"}},
    },
    {"created_on": "", "status": "failed", "failure_detail": "bad audio"},
    {"job": {"status": "rejected", "errors": [{"message": "bad audio"}]}},
    {"name": "operation", "done": True, "error": {"message": "bad audio"}},
    google_batch({"error": {"code": 3, "message": "bad audio"}}),
]
