"""The stock Django admin on loopback, with a fresh database of 250 users.

    python django_site.py [PORT]        # needs Django 4.2 or 5.2; prints "ready PORT"

Sign in at /admin/ as admin / correct-horse-9. /probe/user/NAME and /probe/users read the database
directly, so a test can check what really happened. /probe/reset signs everyone out, and removes the
users that were added.
"""

import signal
import sys
import tempfile
from pathlib import Path

import django
from django.conf import settings

CONTRIB = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
USERS = 250
urlpatterns: list[object] = []


def configure(folder: Path) -> None:
    settings.configure(
        DEBUG=True,
        SECRET_KEY="fixture",
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        USE_TZ=True,
        INSTALLED_APPS=[f"django.contrib.{app}" for app in CONTRIB],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "db"}},
        # The default hasher takes most of a second, which would drown any timing.
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        LOGGING={"version": 1, "loggers": {"django.server": {"level": "ERROR"}}},
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.auth.context_processors.auth",
                        "django.contrib.messages.context_processors.messages",
                    ]
                },
            }
        ],
    )
    django.setup()


def populate() -> None:
    from django.contrib.auth.models import User
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    User.objects.create_superuser("admin", "admin@example.test", "correct-horse-9")
    User.objects.bulk_create(
        User(username=f"user{n:03}", email=f"user{n:03}@example.test") for n in range(USERS - 1)
    )


def route() -> None:
    from django.contrib import admin
    from django.contrib.admin.models import LogEntry
    from django.contrib.auth.models import User
    from django.contrib.sessions.models import Session
    from django.http import HttpRequest, JsonResponse
    from django.urls import path

    def probe(_request: HttpRequest, name: str) -> JsonResponse:
        rows = list(User.objects.filter(username=name).values("email", "first_name", "is_staff"))
        found = rows[0] if rows else {}
        return JsonResponse({"count": len(rows), "total": User.objects.count(), **found})

    def users(_request: HttpRequest) -> JsonResponse:
        rows = User.objects.order_by("pk").values_list("username", "email")
        return JsonResponse(list(rows), safe=False)

    def reset(_request: HttpRequest) -> JsonResponse:
        LogEntry.objects.all().delete()
        Session.objects.all().delete()
        User.objects.filter(pk__gt=USERS).delete()
        return JsonResponse({})

    urlpatterns.extend(
        [
            path("admin/", admin.site.urls),
            path("probe/user/<str:name>", probe),
            path("probe/users", users),
            path("probe/reset", reset),
        ]
    )


def serve(port: int) -> None:
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.core.wsgi import get_wsgi_application

    # With Nagle's algorithm on, each response on a kept connection waits 40 ms.
    WSGIRequestHandler.disable_nagle_algorithm = True
    server = ThreadedWSGIServer(("127.0.0.1", port), WSGIRequestHandler)
    server.set_app(StaticFilesHandler(get_wsgi_application()))
    print("ready", server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory() as scratch:
        configure(Path(scratch))
        populate()
        route()
        serve(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
