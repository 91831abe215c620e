"""The scene generator: cut-outs that move in 3D, along recorded paths, or over a still."""
