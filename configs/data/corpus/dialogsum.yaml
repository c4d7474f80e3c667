name: dialogsum
hub: knkarthick/dialogsum
