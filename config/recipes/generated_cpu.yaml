# The class-agnostic network, from random weights, on generated scenes.
stages: {clips: 6, centres: 1, identities: 3}
teacher: facebook/dinov2-small
batch_size: 2
learning_rate: 0.0015
