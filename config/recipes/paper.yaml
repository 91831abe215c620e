# DecoderTracker's sizes and its shares of the stages on DanceTrack, with Planet's learning rate.
# It starts from random weights, and wants days on several GPUs. Track with max_tracks=60.
stages: {detection: 15, tbsp: 9, tala: 18}
architecture:
  width: 48
  feature_channels: 256
  match_channels: 64
  appearance_channels: 128
  query_size: 256
  embedding_size: 256
  heads: 8
  reaches: [5, 2, 2, 1, 1, 1]
  image_area: 409600
image_size: [640, 640]
objects: 60
clip_length: 5
batch_size: 1
detection_batch_size: 16
learning_rate: 0.0001
seed: 42
