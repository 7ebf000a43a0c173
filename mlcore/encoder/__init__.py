"""The pretrained encoder that gives each token a vector in its context."""

CONFIG_NAME, WEIGHTS_NAME = "encoder.json", "encoder.safetensors"
TOKENIZER_NAME, CUTTING_NAME = "tokenizer.json", "passages.json"
FILE_NAMES = (CONFIG_NAME, WEIGHTS_NAME, TOKENIZER_NAME, CUTTING_NAME)
