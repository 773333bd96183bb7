"""The sinks that come with flared."""

from flared.plugin.hooks import Register, hookimpl


@hookimpl
def register_sinks(register: Register) -> None:
    register("log", "flared.alerts.sinks.log:LogSink")
    register("webhook", "flared.alerts.sinks.webhook:WebhookSink")
    register("alertmanager", "flared.alerts.sinks.alertmanager:AlertmanagerSink")
    register("apprise", "flared.alerts.sinks.people:AppriseSink")
