"""Prints a made-up shop's sales as CSV. Each customer buys mostly from one or two aisles."""

import random

AISLES = [
    ["flour", "yeast", "sugar", "butter", "eggs", "vanilla", "baking tin", "cocoa"],
    ["tent", "sleeping bag", "torch", "stove", "gas canister", "map", "boots", "flask"],
    ["compost", "seeds", "trowel", "gloves", "watering can", "twine", "flower pot", "shears"],
    ["paint", "brush", "roller", "masking tape", "sandpaper", "filler", "dust sheet", "ladder"],
    ["dog food", "lead", "collar", "chew", "dog bed", "ball", "bowl", "flea comb"],
]

rng = random.Random(0)
print("customer,item")
for number in range(400):
    basket = [item for aisle in rng.sample(AISLES, rng.choice([1, 1, 2])) for item in rng.sample(aisle, 4)]
    for item in [*basket, rng.choice(rng.choice(AISLES))]:
        print(f"customer-{number:03},{item}")
