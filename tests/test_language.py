import pytest
from test_mending import WordList

from factmend import Mender
from factmend.readers.sources import read_case

CHAT = "Ana: Could you order the food?\nRavi: Sure, I'll get dal tadka, aloo gobi and gelato."


@pytest.mark.parametrize(
    ("source", "summary", "culprit"),
    [
        ("Ana: ¿Puedes reservar la sala?\nBen: Claro, la reservo hoy mismo.", "Ana will book the room.", "source"),
        ("Lena: Holst du mich morgen ab?\nMax: Ja, ich bin um fünf da.", "Lena holt Max ab.", "source"),
        ("安娜: 你能订房间吗\n本: 好的，我今天订", "安娜订房间。", "source"),
        (CHAT, "Ana va commander le repas ce soir.", "summary"),
        (CHAT, "Анна закажет еду.", "summary"),
        (CHAT, "Ravi will order the food for them. Ana zamówi jedzenie dla wszystkich po pracy.", "summary"),
    ],
)
def test_other_languages_are_not_checked(source, summary, culprit):
    model = WordList({"Ana": "Ravi"})
    (outcome,) = Mender(model, model).fix_many([(source, summary)])
    assert outcome.to_dict().keys() == {"id", "error"}
    assert outcome.error.startswith(f"the {culprit} is not in English")


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        (CHAT, "Ravi orders dal tadka, aloo gobi, gelato."),
        ("Krzysztof: pizza?\nAgnieszka: ok brb", "Krzysztof meets Agnieszka in Kraków."),
        ("Zoë: merci! see you at the café, and bring the keys", "- Deploy kubernetes cluster\n- Fix nginx config"),
        ("Tom: 5?\nAna: 6", "Ana pays."),
    ],
)
def test_terse_english_with_foreign_words_is_checked(source, summary):
    assert read_case(source, summary).summary == summary
