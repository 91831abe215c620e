# A small model for one site's classes, from the shipped weights. It suits a CPU.
stages: {detection: 5, tbsp: 2, tala: 3}
pretrained: true
image_size: [320, 256]
objects: 14
clip_length: 3
batch_size: 2
detection_batch_size: 4
learning_rate: 0.001
