"""The limits on wrong passwords, and on the pages that links open."""

import time

import pytest
from django.test import Client

from annotator.services import accounts, attempts

PASSWORD = "annealing-furnace-7"


@pytest.fixture(autouse=True)
def known_password(annotator):
    annotator.user.set_password(PASSWORD)
    annotator.user.save()
    annotator.force_login(annotator.user)
    attempts.counts.reset()
    yield
    attempts.counts.reset()


def log_in(password, name="annotator", address="192.0.2.1", **headers):
    """The addresses are only labels on requests that never leave this process."""
    client = Client(REMOTE_ADDR=address, headers=headers)
    return client.post("/login/", {"username": name, "password": password})


def test_ten_wrong_passwords_stop_that_name_at_that_address_for_a_while(monkeypatch):
    assert {log_in(PASSWORD).status_code for _ in range(11)} == {302}
    assert {log_in("wrong", name).status_code for name in ["annotator", " ａnnotator"] * 5} == {200}
    refused = log_in(PASSWORD, x_forwarded_for="192.0.2.9")
    assert refused.status_code == 429 and "15 minutes" in refused.text
    assert 0 < int(refused["Retry-After"]) <= 900
    assert log_in(PASSWORD, address="192.0.2.2").status_code == 302
    assert log_in("wrong", "other").status_code == 200
    later = time.time() + 901
    monkeypatch.setattr(time, "time", lambda: later)
    assert log_in(PASSWORD).status_code == 302


def test_many_names_from_one_network_and_one_name_from_many_are_stopped():
    for n in range(100):
        log_in("wrong", f"name{n}", f"2001:db8::{n}")
    assert log_in(PASSWORD, address="2001:db8::ffff").status_code == 429
    for n in range(100):
        log_in("wrong", address=f"192.0.2.{n}")
    assert log_in(PASSWORD, address="192.0.2.200").status_code == 429


def test_behind_a_proxy_only_the_address_that_it_adds_counts(settings):
    settings.BEHIND_PROXY = True
    for n in range(10):
        log_in("wrong", x_forwarded_for=f"198.51.100.{n}, 192.0.2.7")
    assert log_in(PASSWORD, x_forwarded_for="192.0.2.7").status_code == 429
    assert log_in(PASSWORD, x_forwarded_for="192.0.2.8").status_code == 302


def test_the_old_password_cannot_be_guessed_from_an_open_session(annotator):
    too_short = {"old_password": PASSWORD, "new_password1": "a", "new_password2": "a"}
    assert annotator.post("/password/", too_short).status_code == 200
    answers = [annotator.post("/password/", {"old_password": n}).status_code for n in range(11)]
    assert answers == [200] * 10 + [429]


def test_the_pages_that_links_open_share_a_limit(project, client):
    for _ in range(599):
        attempts.note_link_page("127.0.0.1")
    join = accounts.path_of(accounts.invite(project, "annotator"))
    urls = (join, join, "/reset/x/y/", "/setup/x/")
    assert [client.get(url).status_code for url in urls] == [200, 429, 429, 429]
