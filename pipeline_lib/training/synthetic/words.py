"""Words and phrases that look like a lecture's."""

from random import Random

_ENGLISH = (
    "algorithm analysis approach array assumption average balance behaviour boundary cache case cell change class "
    "client cluster coefficient complexity component condition constant control cost data decision definition demand "
    "density design difference distance distribution effect element energy equation error estimate evidence example "
    "experiment feature field file flow force frequency function gene gradient graph group growth history hypothesis "
    "information input interface key language layer learning level limit list loop market mass matrix mean measure "
    "memory method model network node number object order output parameter pattern performance point policy "
    "population price probability problem process program property protein quality query random rate regression "
    "result risk rule sample search sequence server set signal size solution space state step storage strategy "
    "structure system task test theory time training tree type unit value variable variance vector wave weight "
    "apply assume build choose compare compute consider define depends describe explain find follows gives improve "
    "increases means observe predict reduce requires returns shows solve store suppose update use write basic best "
    "common different efficient expected general high important independent large linear local many new normal "
    "optimal parallel possible relative simple small special stable typical unknown usually",
    "the the the of of a a and to in is is for we that with on as by are not can if it each from an be or all how",
)
_GERMAN = (
    "Anwendung Aufgabe Beispiel Berechnung Daten Dienst Eigenschaft Ergebnis Funktion Größe Grundlagen Lösung Menge "
    "Modell Netzwerk Prozess Schlüssel Schnittstelle Speicher Übersicht Verfahren Verteilung Wahrscheinlichkeit Wert "
    "Zustand abhängig benötigt bestimmen einfach ermöglicht häufig können müssen schnell unterschiedliche verwendet",
    "der die das und mit für von ist ein eine nicht wird auf zu im werden bei",
)
_SPANISH = (
    "análisis archivo bucle cadena cálculo código conjunto datos definición ejemplo energía función lenguaje línea "
    "memoria método número problema programa resultado sistema solución tamaño valor variable cada calcular "
    "contiene devuelve diferente escribir importante permite podemos primero siguiente también utiliza",
    "el la de de que y en un una los las es por con para se no",
)
_CHINESE = (
    "数据 模型 系统 计算 网络 学习 方法 问题 结构 函数 优化 训练 算法 分析 过程 结果 性能 内存 设计 概率 分布 矩阵 "
    "定义 例如 实现 支持 使用 提高 需要 可以 通过 不同 基本 并行 深度 框架 资源 调度 参数 输入 输出",
    "的 的 和 是 在 与 对 中 为 了",
)
_VOCABULARY = {
    language: (content.split(), glue.split())
    for language, (content, glue) in {"en": _ENGLISH, "de": _GERMAN, "es": _SPANISH, "zh": _CHINESE}.items()
}
_ODD_WORDS = "CPU GPU DNA API SQL HTTP PCA OLS I/O 3D e.g., i.e., vs. (1) [12] & → – k-means Python #2 O(n)"
_MONTHS = "January February March April May June July September October November December Spring Fall"


def words(rng: Random, language: str, count: int) -> list[str]:
    """Return the words of a sentence, with some punctuation between them."""
    content, glue = _VOCABULARY[language]
    chosen = []
    for index in range(count):
        inner, chance = index < count - 1, rng.random()
        word = rng.choice(glue if inner and rng.random() < 0.36 else content)
        if count > 2 and chance < 0.05:
            word = rng.choice([number(rng), *rng.sample(_ODD_WORDS.split(), 2)])
        elif count > 2 and chance < 0.08:
            word = rng.choice(["({})", "({})", "“{}”"]).format(word)
        elif inner and count > 3 and chance < 0.15:
            word += "，" if language == "zh" else rng.choice(",,,.:")
        chosen.append(word)
    return [chosen[0][0].upper() + chosen[0][1:], *chosen[1:]]


def phrase(rng: Random, language: str, least: int, most: int) -> str:
    return ("" if language == "zh" else " ").join(words(rng, language, rng.randint(least, most)))


def term(rng: Random) -> str:
    """Return a lower-case English word."""
    return rng.choice(_VOCABULARY["en"][0])


def number(rng: Random, style: int | None = None) -> str:
    """Return a number. The same ``style`` gives the same format."""
    formats = ("{:.0f}", "{:.1f}", "{:.2f}", "{:.0f}%", "{:.3f}", "${:.0f}", "-{:.2f}", "{:.0f}")
    return formats[rng.randrange(100) % 8 if style is None else style % 8].format(10 ** rng.uniform(-0.4, 2.4))


def link(rng: Random) -> str:
    path = "/".join(term(rng) for _ in range(rng.randint(0, 3)))
    return f"{rng.choice(['https://', 'http://www.', 'www.'])}{term(rng)}.example.{rng.choice(['org', 'com'])}/{path}"


def date(rng: Random) -> str:
    year, day, month = rng.randint(2005, 2026), rng.randint(1, 28), rng.choice(_MONTHS.split())
    return rng.choice([f"{month} {day}, {year}", f"{day}.{rng.randint(1, 12)}.{year}", f"{month} {year}"])


def name(rng: Random) -> str:
    """Return something of the shape of a person's name."""
    return f"{rng.choice([term(rng), term(rng)[0] + '.'])} {term(rng)}".title()


def credit(rng: Random) -> str:
    source = f"{name(rng)} et al., {phrase(rng, 'en', 2, 7)}, {rng.randint(1970, 2025)}"
    return rng.choice(["Source: ", "Image: ", "[1] ", "* ", "Adapted from ", ""]) + rng.choice([source, link(rng)])


def running_text(rng: Random, language: str) -> str:
    """Return what a header or a footer says."""
    course = f"{term(rng)[:3].upper()} {rng.randint(100, 699)}: {phrase(rng, language, 1, 3)}"
    notice = rng.choice([f"© {rng.randint(2005, 2026)} {name(rng)}", "Licensed under CC BY-SA 4.0"])
    return rng.choice([course, notice, date(rng), name(rng), f"University of {term(rng).title()}", link(rng)])
