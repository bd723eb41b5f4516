# The bake-off. Settings live in params.yaml; run it with `dvc repro`.
#
# Stages depend on the fingerprints that `watch` writes, not on the settings themselves: DVC fails
# on a declared parameter that is left to its default, and cannot see files outside the workspace.
# Sampled audio, references and transcripts are never outputs, because DVC deletes those.
vars:
  # Optional stages, of which there are none until params.yaml lists some.
  - capture: {}
    inject: {}

stages:
  sample:
    desc: Draw the sample and freeze the holdout. Once frozen, only say what it holds.
    cmd: callbench stage sample
    params:
      - params.yaml:
    outs:
      - work/sample.txt: {cache: false, persist: true}

  watch:
    desc: Restore lost files, check that the holdout is intact, and fingerprint every input.
    cmd: callbench stage watch
    always_changed: true
    deps:
      - work/sample.txt
    outs:
      - work/watch: {cache: false}

  references:
    desc: Match the references to the sampled calls and check them.
    cmd: callbench stage references
    deps:
      - work/watch/calls.json
      - work/watch/references.json
      - work/watch/package.json
      - expectations/references.json
    outs:
      - work/references.parquet

  audio:
    desc: Measure what each channel of each call really holds, and find its speech.
    cmd: callbench stage audio
    deps:
      - work/watch/calls.json
      - work/watch/package.json
      - expectations/audio.json
    outs:
      - work/audio.parquet
      - work/speech.json

  transcribe:
    foreach: ${engines}
    do:
      desc: Ask one engine for whatever the transcript store lacks.
      cmd: callbench stage transcribe "${key}"
      deps:
        - work/watch/calls.json
        - work/watch/engines/${key}.json
        - work/watch/package.json
        - work/audio.parquet
        - expectations/transcripts.json
      outs:
        - work/transcripts/${key}.parquet

  score:
    foreach: ${engines}
    do:
      desc: Align one engine's transcripts with the references.
      cmd: callbench stage score "${key}"
      deps:
        - work/references.parquet
        - work/audio.parquet
        - work/transcripts/${key}.parquet
        - work/watch/sample.json
        - work/watch/scoring.json
        - work/watch/package.json
      outs:
        - work/scores/${key}

  probe:
    foreach: ${engines}
    do:
      desc: Give one engine silence, music, tones, long pauses and repeats, and judge what it writes.
      cmd: callbench stage probe "${key}"
      deps:
        # Calls go first: they show whether the engine is set up, which a refused probe cannot.
        - work/transcripts/${key}.parquet
        - work/watch/probes/${key}.json
        - work/watch/package.json
      outs:
        - work/probes/${key}.json

  screen:
    desc: Flag invented, looping, cut-off and wrong-language transcripts, without the references.
    cmd: callbench stage screen
    deps:
      - work/speech.json
      - work/transcripts
      - work/watch/calls.json
      - work/watch/screen.json
      - work/watch/package.json
    outs:
      - work/screen

  check:
    desc: Mention references that depart from the style guide or look wrong. It stops nothing.
    cmd: callbench stage check
    deps:
      - work/references.parquet
      - work/audio.parquet
      - work/transcripts
      - work/watch/annotations.json
      - work/watch/engines
      - work/watch/guide.json
      - work/watch/passes.json
      - work/watch/references.json
      - work/watch/sample.json
      - work/watch/scoring.json
      - work/watch/package.json
    outs:
      - work/check.txt

  agreement:
    desc: Measure how far two people's passes over the same calls differ.
    cmd: callbench stage agreement
    deps:
      - work/watch/passes.json
      - work/watch/sample.json
      - work/watch/scoring.json
      - work/watch/package.json
    outs:
      - work/agreement.json

  confidence:
    desc: Judge each engine's confidence against its errors, and fit thresholds to your costs.
    cmd: callbench stage confidence
    deps:
      - work/scores
      - work/transcripts
      - work/references.parquet
      - work/audio.parquet
      - work/watch/confidence.json
      - work/watch/sample.json
      - work/watch/scoring.json
      - work/watch/package.json
    outs:
      - work/confidence

  capture:
    foreach: ${capture}
    do:
      desc: Have each engine capture spoken IDs, from clean audio to unintelligible.
      cmd: callbench stage capture "${key}"
      deps:
        - work/transcripts
        - work/watch/capture/${key}.json
        - work/watch/package.json
      outs:
        - work/capture/${key}

  inject:
    foreach: ${inject}
    do:
      desc: Run your agent on the references, on injected errors and on each engine's transcripts.
      cmd: callbench stage inject "${key}"
      deps:
        - work/scores
        - work/transcripts
        - work/references.parquet
        - work/watch/inject/${key}.json
        - work/watch/sample.json
        - work/watch/scoring.json
        - work/watch/package.json
      outs:
        - work/inject/${key}

  report:
    desc: Compare the engines and write the reports.
    cmd: callbench stage report
    deps:
      - work/scores
      - work/probes
      - work/screen
      - work/agreement.json
      - work/confidence
      - work/capture
      - work/inject
      - work/transcripts
      - work/references.parquet
      - work/audio.parquet
      - work/watch
    outs:
      - reports/bakeoff.html
      - reports/bakeoff.json
      - reports/dev.html
      - reports/dev.json
      - reports/review
      - reports/tables
    metrics:
      - reports/metrics.json
    plots:
      - reports/plots/wer.csv:
          template: bar_horizontal
          x: wer
          y: engine
          title: Word error rate on the holdout

  archive:
    desc: Copy all that cannot be made again into an output, which `dvc push` carries.
    cmd: callbench stage archive
    deps:
      - reports/bakeoff.json
      - work/transcripts
      - work/watch
    outs:
      - archive: {persist: true}
