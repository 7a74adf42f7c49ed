import { RoutecordError } from "routecord/runtime";

/** Redis is set up wrongly, or has never been reached. The call was not sent. */
export class StoreError extends RoutecordError {
  override readonly name = "StoreError";

  constructor(message: string) {
    super(undefined, message);
  }
}
