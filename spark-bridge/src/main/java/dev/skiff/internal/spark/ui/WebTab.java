package dev.skiff.internal.spark.ui;

import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.version.Defaults;
import jakarta.servlet.http.HttpServletRequest;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.UIUtils$;
import org.apache.spark.ui.WebUIPage;
import scala.Function0;
import scala.Option;
import scala.xml.Node;
import scala.xml.Unparsed;

/** A tab of Spark's UI with one page. */
public final class WebTab extends SparkUITab {
  private WebTab(SparkUI parent, String path, Supplier<String> html) {
    super(parent, path);
    attachPage(
        new WebUIPage("") {
          @Override
          @SuppressWarnings("unchecked")
          public scala.collection.immutable.Seq<Node> render(HttpServletRequest request) {
            Function0<Unparsed> content = () -> new Unparsed(html.get());
            return (scala.collection.immutable.Seq<Node>)
                Defaults.invoke(
                    UIUtils$.MODULE$, "headerSparkPage", request, name(), content, WebTab.this);
          }
        });
  }

  /** Adds the tab if the application has a UI and no such tab yet. {@code html} is not escaped. */
  public static void addOnce(SparkSession session, String path, Supplier<String> html) {
    Option<SparkUI> ui = session.sparkContext().ui();
    if (ui.isDefined() && Reach.WEB_UI.isOpen(Sessions.conf(session))) {
      ApplicationScope.of(session)
          .part(
              WebTab.class,
              () -> {
                WebTab tab = new WebTab(ui.get(), path, html);
                ui.get().attachTab(tab);
                return tab;
              });
    }
  }

  @Override
  public int displayOrder() {
    return Integer.MAX_VALUE;
  }
}
