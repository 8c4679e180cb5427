"""Feed augmented batches to a Keras model of your own, through tf.data."""

import keras
import tensorflow as tf

from inkcalc import batches
from inkcalc.augment import starter

# Synthetic samples stand in for your own, which inkcalc.load("my-data") gives.
data = starter.samples(["add", "minus", "mul", "div"], each=10)

shapes = (tf.TensorSpec((64, 28, 28), tf.uint8), tf.TensorSpec((64,), tf.int64))
stream = tf.data.Dataset.from_generator(lambda: batches(data, size=64), output_signature=shapes)

layers = [keras.layers.Rescaling(1 / 255), keras.layers.Flatten(), keras.layers.Dense(len(data.classes), "softmax")]
model = keras.Sequential(layers)
model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
print(model.fit(stream, steps_per_epoch=100, shuffle=False, verbose=0).history)
