from mlcore.suggesting.ranking import Doubts, learning_order


def test_the_most_doubted_text_leads_and_its_copy_waits_for_other_words():
    metals = Doubts({"zinc": 0.25, "tin": 0.25}, tokens=10)
    gases = Doubts({"argon": 0.25, "neon": 0.2}, tokens=10)
    certain, empty = Doubts({"water": 0.01}, tokens=10), Doubts({}, tokens=0)
    assert learning_order([empty, certain, gases, metals, metals, gases]) == [3, 2, 4, 5, 1, 0]


def test_a_word_that_many_texts_use_is_worth_more_than_an_oddity():
    texts = [Doubts({word: 0.2}, tokens=10) for word in ("xyzzy", "steel", "steel", "steel")]
    assert learning_order(texts)[0] == 1
