"""What moved between two sets of scores: the model, the audio or the traffic."""
