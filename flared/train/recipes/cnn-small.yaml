description: A small CNN on the vertical field 7.3 Mm up
method: cnn
architecture: small
input: {size: 64}
