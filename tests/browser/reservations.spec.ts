import { MODELS } from "../simulator/catalog";
import { expect, test } from "./fixtures";

test("the usage page and a budget error show a reservation with its expiry, and billing releases the reservation", async ({
  chat,
  page,
  client,
  upstream,
}) => {
  await client.updateSettings({ defaultModelId: MODELS.sage, dailyCapUsd: 0.6 });
  const stoppedCall = upstream.enqueueResponse({ pauseAt: "headers" });
  const stoppedAnswer = await client.send("Stopped", { model: MODELS.sage });
  await stoppedCall;
  await client.cancelGeneration(stoppedAnswer.id);
  const runningCall = upstream.enqueueResponse({ text: "Half", pauseAt: "text" });
  await (await client.send("Running", { model: MODELS.sage })).waitForText("Half");

  await chat.open("/");
  await chat.send("One more");
  await expect(
    page.getByText(/is reserved for 1 request without a bill yet, for at most 4 more minutes/),
  ).toBeVisible();
  await chat.open("/usage");
  const reservationsRegion = page.getByRole("region", { name: "Reserved" });
  await expect(reservationsRegion).toContainText(/Chat\$0\.49\d.*at most 4 more minutes.*Chat\$0\.10\d.*in progress/);
  (await runningCall).release();
  await expect(reservationsRegion).not.toContainText("in progress");
});
