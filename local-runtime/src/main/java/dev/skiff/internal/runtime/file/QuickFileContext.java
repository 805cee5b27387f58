package dev.skiff.internal.runtime.file;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFs;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FsConstants;
import org.apache.hadoop.fs.FsServerDefaults;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.local.LocalConfigKeys;

/**
 * What Hadoop's {@code FileContext}, and so a stream's checkpoint, uses for local files. It is
 * built as Hadoop's {@code LocalFs} is, which cannot be extended, over {@link QuickRawFileSystem}.
 */
public final class QuickFileContext extends ChecksumFs {
  public QuickFileContext(URI unused, Configuration conf) throws IOException, URISyntaxException {
    super(new Raw(conf));
  }

  private static final class Raw extends DelegateToFileSystem {
    Raw(Configuration conf) throws IOException, URISyntaxException {
      super(FsConstants.LOCAL_FS_URI, new QuickRawFileSystem(), conf, "file", false);
    }

    @Override
    public int getUriDefaultPort() {
      return -1;
    }

    @Override
    public FsServerDefaults getServerDefaults(Path path) throws IOException {
      return Keys.defaults();
    }

    @Override
    @Deprecated
    public FsServerDefaults getServerDefaults() throws IOException {
      return Keys.defaults();
    }

    @Override
    public boolean isValidName(String path) {
      return true;
    }
  }

  private static final class Keys extends LocalConfigKeys {
    static FsServerDefaults defaults() throws IOException {
      return getServerDefaults();
    }
  }
}
