"""People you may know, on a Raspberry Pi with only Python's standard library.

Copy this file into a folder from `n2b-edge export --target rpi`, run `make` there, and then:

    python3 people_you_may_know.py ann          # someone the model knows
    python3 people_you_may_know.py zoe ann bob  # someone who has since met ann and bob
"""

import sys

import n2b

model = n2b.Model("model.n2b", ram="1MiB")  # the model stays on the card, whatever its size
person, *met = sys.argv[1:]
met = [name for name in met if model.find(name) is not None]

if model.find(person) is not None:
    suggestions = model.recommend(person, k=5, exclude=met)
else:  # new since training: placed by whom they have met, or shown the most popular
    suggestions = model.recommend(neighbours=met, k=5)

print(f"{person} may know:")
for name, probability in suggestions:
    print(f"  {name} ({probability:.0%})")
