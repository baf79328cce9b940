import re

from tests.support.service import refusal


def test_unknown_routes_and_methods_have_the_error_shape(service):
    for method, path in [("GET", "/api/none"), ("POST", "/none"), ("GET", "/api/projects/")]:
        assert refusal(service.client.request(method, path)) == (404, "not_found")

    response = service.client.put("/api/projects/demo")

    assert refusal(response) == (405, "method_not_allowed")
    assert set(response.headers["allow"].split(", ")) == {"GET", "HEAD", "PATCH", "DELETE"}


def test_the_page_is_served_under_a_strict_policy(service):
    page = service.client.get("/")
    script = service.client.get(re.search(r'<script[^>]* src="([^"]+)"', page.text)[1])

    policy = page.headers["content-security-policy"]
    assert "script-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert script.headers["content-type"].startswith("text/javascript")


def test_nothing_outside_the_pages_folder_is_served(service):
    assert refusal(service.client.get("/%2e%2e/pyproject.toml"))[0] == 404
    assert refusal(service.client.get("/index.html%00")) == (400, "invalid_path")


def test_health_and_models(service, model):
    models = service.get("/api/models")

    assert service.get("/healthz") == {"status": "ok"}
    assert (models["default"], models["problem"]) == (model.model, None)
    assert model.model in [each["name"] for each in models["models"]]
