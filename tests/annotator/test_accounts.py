"""Invitations, and links to a new password."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotator.models import Membership
from annotator.services import projects

PASSWORD = "annealing-furnace-7"


@pytest.fixture
def invite(project, admin):
    def make_link(role):
        page = admin.post(f"/projects/{project.pk}/members/invite/", {"role": role}, follow=True)
        return re.findall(r"/join/[^\"]+", page.text)[-1]

    return make_link


def sign_up(url, name):
    return Client().post(url, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def role_of(name):
    return Membership.objects.get(user__username=name).role


def test_an_annotators_link_serves_many_and_lowers_nobody(invite, outsider, reviewer):
    url = invite("annotator")
    assert sign_up(url, "new").status_code == 302
    assert "already exists" in sign_up(url, "NEW").text
    outsider.get(url)
    assert not outsider.user.memberships.exists()
    outsider.post(url)
    reviewer.post(url)
    assert list(map(role_of, ("new", "outsider", "reviewer"))) == [*["annotator"] * 2, "reviewer"]


def test_a_link_to_a_higher_role_works_once(invite):
    url = invite("admin")
    assert [sign_up(url, name).status_code for name in ("first", "second")] == [302, 410]
    assert role_of("first") == "admin" and not User.objects.filter(username="second").exists()


def test_a_wrong_withdrawn_or_old_link_does_nothing(project, invite, admin):
    url = invite("annotator")
    assert sign_up(url[:-2] + "x/", "a").status_code == 410
    admin.post(
        f"/projects/{project.pk}/members/invite/", {"withdraw": project.invitations.get().pk}
    )
    assert sign_up(url, "a").status_code == 410
    url = invite("annotator")
    project.invitations.update(expires_at=timezone.now())
    assert sign_up(url, "a").status_code == 410


def reset(admin, project, person):
    page = admin.post(
        f"/projects/{project.pk}/members/{person.user.pk}/", {"reset": ""}, follow=True
    )
    found = re.search(r"/reset/[^\"]+", page.text)
    return found and found[0]


def test_a_reset_link_sets_a_password_once_and_ends_other_logins(project, admin, annotator):
    url, visitor = reset(admin, project, annotator), Client()
    visitor.post(visitor.get(url).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert visitor.get(project.get_absolute_url()).status_code == 200
    assert Client().login(username="annotator", password=PASSWORD)
    assert "no longer works" in Client().get(url, follow=True).text
    assert annotator.get(project.get_absolute_url()).status_code == 302


def test_an_admin_cannot_take_over_an_account_that_opens_more(project, admin, annotator, reviewer):
    projects.create("Secret", admin=annotator.user)
    User.objects.filter(pk=reviewer.user.pk).update(is_superuser=True)
    assert reset(admin, project, annotator) is None and reset(admin, project, reviewer) is None
    assert reset(reviewer, project, annotator)


@pytest.mark.parametrize(("host", "warned"), [("127.0.0.1:8000", True), ("testserver", False)])
def test_a_link_that_only_this_computer_can_open_says_so(project, invite, admin, host, warned):
    invite("annotator")
    page = admin.get(f"/projects/{project.pk}/members/", headers={"Host": host})
    assert f"http://{host}/join/" in page.text
    assert ("works only on the computer" in page.text) == warned
