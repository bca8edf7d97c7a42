"""Films lectures of the catalogue that are not yet filmed. The benchmarks do so too, when they need one.

COURSELENS_CORPUS=/path/to/corpus python -m benchmarks.filming hour
"""

from benchmarks.filming.choosing import chosen, parser

if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    for film in chosen(options.names, options.films):
        print(film.video)
