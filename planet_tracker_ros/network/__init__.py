"""One file for each concept of the DecoderTracker and Planet papers."""
