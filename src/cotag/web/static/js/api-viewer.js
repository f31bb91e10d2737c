// Starts Swagger UI on /docs, without its validator, which is on another host.

SwaggerUIBundle({
  url: "/openapi.json",
  domNode: document.querySelector("main"),
  validatorUrl: null,
  tryItOutEnabled: true,
});
