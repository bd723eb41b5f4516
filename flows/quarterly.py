"""The quarterly drift check of this workspace. Its settings are under `quarterly` in params.yaml.

python flows/quarterly.py                serves the schedule until it is stopped
python flows/quarterly.py --pool NAME    deploys it to a work pool
callbench quarter 2026Q4                 runs one quarter now
"""

from pathlib import Path

from callbench.quarterly.deploying import main

if __name__ == "__main__":
    main(Path(__file__).resolve().parents[1])
