"""Cost, speed and requirements: what a buyer weighs beside accuracy."""
