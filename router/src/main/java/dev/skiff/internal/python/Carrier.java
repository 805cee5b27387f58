package dev.skiff.internal.python;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.skiff.internal.run.Foreground;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.state.SessionScope;
import dev.skiff.internal.spark.ui.UserLine;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import py4j.Gateway;
import py4j.GatewayServer;
import py4j.Protocol;
import py4j.commands.CallCommand;

/** Runs a Py4J call together with all that Python has put off until it. */
public final class Carrier {
  private static final JsonMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .build();

  private final Gateway gateway;
  private final CallCommand calls = new CallCommand();
  private final SessionFacts facts = new SessionFacts();

  public Carrier(GatewayServer server) {
    gateway = server.getGateway();
    calls.init(gateway, null);
  }

  /**
   * @param load JSON: the ids to release, the objects to build with their ids, the origin of the
   *     call, and the user's line
   * @param call the text of a Py4J call after its first line, or null
   * @return the facts about the session as JSON, and then Py4J's answer, which starts with {@code
   *     !}
   */
  public String carry(String load, @Nullable String call) throws IOException {
    List<?> parts = JSON.readValue(load, List.class);
    for (Object id : (List<?>) parts.get(0)) {
      if (!id.equals(Protocol.ENTRY_POINT_OBJECT_ID) && !id.equals(Protocol.GATEWAY_SERVER_ID)) {
        gateway.deleteObject((String) id);
      }
    }
    String answer = "";
    try {
      for (Object order : (List<?>) parts.get(1)) {
        List<?> idAndRecipe = (List<?>) order;
        gateway.putObject(
            (String) idAndRecipe.get(0), new Recipe(gateway).build(idAndRecipe.get(1)));
      }
      if (call != null) {
        Recipe.setOrigin(parts.get(2));
        UserLine.setPython((String) parts.get(3));
        answer = inForeground(call);
      }
    } finally {
      Recipe.setOrigin(null);
      UserLine.setPython(null);
    }
    return facts.json() + answer;
  }

  /** A call that plans or commits for long starts no job meanwhile, and yet is no pause. */
  private String inForeground(String call) {
    return SessionFacts.activeSession()
        .filter(session -> SessionScope.of(session).isStarted())
        .map(session -> Foreground.of(ApplicationScope.of(session)).meanwhile(() -> execute(call)))
        .orElseGet(() -> execute(call));
  }

  private String execute(String call) {
    StringWriter answer = new StringWriter();
    try {
      calls.execute(
          CallCommand.CALL_COMMAND_NAME,
          new BufferedReader(new StringReader(call), 256),
          new BufferedWriter(answer, 256));
    } catch (IOException | RuntimeException unreadable) {
      // An argument that Py4J cannot read is an error of its own, and none of Spark's.
      answer.write(Protocol.getOutputErrorCommand(Protocol.getThrowableAsString(unreadable)));
    }
    return answer.toString();
  }
}
