"""Replace this file in your overlay. It may import the agent from your image."""

import vakra

vakra.main(lambda episode: "I do not know.")
