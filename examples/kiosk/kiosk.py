"""A shop kiosk that holds no customers, on a Raspberry Pi with only Python's standard library.

    python made_up_shop.py > sales.csv
    n2b-edge train sales.csv --bipartite
    n2b-edge export --target rpi --side right

Copy this file into n2b-rpi, run `make` there, and then:

    python3 kiosk.py tent torch
"""

import sys

import n2b

model = n2b.Model("model.n2b")
picks = [item for item in sys.argv[1:] if model.find(item) is not None]  # with none, the most popular items

for item, _probability, _shared, via in model.recommend(neighbours=picks, k=3, why=True):
    print(f"{item}, because you picked {via[0]}" if via else item)
