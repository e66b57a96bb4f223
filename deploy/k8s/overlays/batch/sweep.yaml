# The baselines on the built-in suite, which need no key or data.
# Replace this file in your overlay: see docs/reference/sweep-yaml.md.
agents: [gold, lexical]
