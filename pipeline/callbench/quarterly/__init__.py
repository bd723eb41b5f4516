"""Each quarter's sample, pipeline run and drift report. Prefect only decides when."""
