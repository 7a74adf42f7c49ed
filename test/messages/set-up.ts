import { createClient } from "routecord";
import { createFakeDiscord } from "routecord/testing";
import { onTestFinished } from "vitest";

export async function start(fakeOptions = {}, clientOptions = {}) {
  const fake = await createFakeDiscord({ limits: false, ...fakeOptions });
  const discord = createClient({ token: "test", baseUrl: fake.baseUrl, ...clientOptions });
  onTestFinished(() => discord.close().then(() => fake.close()));
  const channelId = fake.id();
  const contents = (id = channelId) => fake.messages(id).map(({ content }) => content);
  return { fake, discord, channelId, contents };
}
