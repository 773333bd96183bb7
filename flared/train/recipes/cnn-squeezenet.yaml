description: SqueezeNet on the vertical field 7.3 Mm up
method: cnn
architecture: squeezenet
