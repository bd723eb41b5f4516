# Every key that is not shown has a default. An unknown key is an error.

# One row a call: call_id and audio, and if you have them, started_at and caller_id.
calls: data/calls.csv

# What was really said, one file a call: <call_id>.txt, .docx, .stm, .srt, .vtt, .ctm, .nlp or .json.
references: data/references

sample:
  size: 100
  # Columns of the log. Each combination is sampled in proportion to its traffic.
  strata: [direction, line]
  # The share that is frozen for the verdict. The rest is for tuning.
  holdout: 0.8
  seed: 1

engines:
  tiny: {kind: whisper, model: openai/whisper-tiny}
  base: {kind: whisper, model: openai/whisper-base}
  # incumbent: {kind: files, path: data/engines/incumbent}
  # A vendor gets nothing until its entry says `approved: true`. Keys go in the environment.
  # deepgram: {kind: deepgram, approved: false}

# For the yearly cost, and what an engine must achieve. Vendors have list prices; give your own
# for other engines.
# report:
#   calls_per_year: 500000
#   minutes_per_call: 4
#   usd_per_minute: {tiny: 0.0005, base: 0.001}
#   requirements: {wer: 15%}

# A run stops before sending anything if all its vendors together would cost more.
budget_usd: 10

# Engines also hear nine minutes of silence, tones, pauses and repeats. To turn that off:
# probes: false

# For thresholds at which a voice agent should commit, ask again or hand over, give your costs:
# confidence: {costs: {wrong: 10, repeat: 0.5, human: 4}}

# To measure how each engine captures spoken IDs, on 400 short clips (needs the `voices` extra):
# capture: {ids: {}}

# To see what an engine's errors make an agent do, here the packaged example:
# inject: {booking: {agent: example}}

# flows/quarterly.py checks each quarter for drift.
# quarterly: {time_zone: America/Chicago, block: slack-webhook/speech-team}
