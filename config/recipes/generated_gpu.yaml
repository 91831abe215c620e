# The same on a GPU.
stages: {clips: 6, centres: 1, identities: 3}
teacher: facebook/dinov2-small
batch_size: 16
learning_rate: 0.002
