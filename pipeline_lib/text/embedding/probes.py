"""A few texts of known relation, by which any model's scale of similarity is measured."""

PAIRS = (
    ("how plants make sugar from light", "Photosynthesis: chlorophyll absorbs photons and fixes carbon dioxide"),
    ("why prices keep rising", "Inflation: the money supply grows faster than output"),
    ("causes of the first world war", "1914: alliances, the arms race and the assassination in Sarajevo"),
    ("slope of a curve", "The derivative f'(x) is the limit of the difference quotient"),
    ("quickest way to order a list", "Merge sort splits the array and takes O(n log n) comparisons"),
    ("when is an agreement binding", "A contract needs offer, acceptance and consideration"),
    ("high blood pressure drugs", "ACE inhibitors and beta blockers in the treatment of hypertension"),
    ("what makes the ground shake", "Earthquakes: stress is released where tectonic plates meet"),
    ("dog that drools at a bell", "Classical conditioning pairs a neutral stimulus with a reflex"),
    ("voltage and current", "Ohm's law: U = R I for a resistor in a circuit"),
    ("When do we have to hand in the homework?", "Assignment 3 is due on Friday at noon. Late work loses 10%"),
    ("So now let's look at what happens to the beam when we put a load on it.", "Bending moment and deflection"),
    ("poem with fourteen lines", "The sonnet: three quatrains and a couplet in iambic pentameter"),
    ("Is it ever right to lie?", "Kant's categorical imperative and the ethics of duty"),
    ("Säuren und Basen", "Der pH-Wert gibt die Konzentration der Oxoniumionen an"),
    ("Wie wird der Bundestag gewählt?", "Germany's electoral system combines constituencies with party lists"),
    ("division de la cellule", "La mitose : prophase, métaphase, anaphase et télophase"),
    ("pintura del renacimiento", "Leonardo, Rafael y Miguel Ángel: la perspectiva en Florencia y Roma"),
    ("mean and spread of a sample", "La desviación típica mide la dispersión de los datos"),
    ("行星的运动", "开普勒定律：轨道是椭圆，太阳位于一个焦点上"),
    ("chords", "Harmony: major and minor triads, cadences and voice leading"),
    ("bookkeeping", "The balance sheet lists assets, liabilities and equity"),
    ("vaccines", "Antibodies and memory cells give lasting immunity"),
    ("encryption", "RSA: a public key and a private key from two large primes"),
)
"""A query with a passage that answers it in other words. No two pairs share a subject."""

GIBBERISH = (
    "asdkjh qwelkj",
    "xkcvbn",
    "zzqqxx wvvkj pfft",
    "jfkdls ghrtyu mnbvc",
    "q7x9 k2j4z",
    "blorft snargle wibbux",
    "aaaaaa bbbb",
    "lkjhgf",
)
"""What a model makes of these is what it makes of any letters that are no words."""
