from memory.store import digests


def test_the_digest_that_stored_reviews_hold_never_changes():
    text = digests.of(["gotcha", 'Größe "5"\n😀', ""])

    assert (
        digests.with_anchors(text, ["B", "A"])
        == "0880cfb1afcef1e0cf68e2f95f144d86a2b01bbb73f8473fe0646fd160fe06f3"
    )
