"""Writes a shop's CSV files, on which to measure a build: python3 bench/shop_csv.py ROWS DIR."""

import random
import sys
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path

SYLLABLES = ["ba", "ko", "ri", "mu", "ten", "sol", "dar", "vi", "ne", "lo"]
STATUSES = ["open", "paid", "shipped", "returned"]
DAYS = [str(date(2020, 1, 1) + timedelta(i)) for i in range(1800)]


def name(number: int) -> str:
    return "".join(SYLLABLES[int(digit)] for digit in str(number + 1000)).title()


def write(path: Path, header: str, rows: Iterable[str]) -> None:
    with path.open("w") as file:
        file.write(header + "\n")
        file.writelines(row + "\n" for row in rows)


def main(rows: int, folder: Path) -> None:
    folder.mkdir(parents=True)
    customers, products, draw = rows // 10, rows // 100, random.Random(1)

    def below(limit: int) -> int:
        return int(draw.random() * limit)

    write(
        folder / "customers.csv",
        "id,name,city,joined",
        (f"{i},{name(i)},{name(draw.randrange(500))}ton,{draw.choice(DAYS)}" for i in range(1, customers + 1)),
    )
    write(
        folder / "products.csv",
        "id,name,category,price",
        (f"{i},{name(i)}ix,{name(draw.randrange(30))}ware,{draw.randrange(99999) / 100}" for i in range(1, products + 1)),
    )
    write(
        folder / "orders.csv",
        "id,customer_id,product_id,quantity,amount,status,placed",
        (
            f"{i},{below(customers) + 1},{below(products) + 1},{below(9) + 1},{below(99999) / 100},{STATUSES[below(4)]},{DAYS[below(1800)]}"
            for i in range(1, rows - customers - products + 1)
        ),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
