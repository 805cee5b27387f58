import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.SparkEnv;

/** Local files under the scheme {@code guarded}, which the driver may list and not open. */
public final class ExecutorOnlyFileSystem extends RawLocalFileSystem {
  @Override
  public URI getUri() {
    return URI.create("guarded:///");
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    if (SparkEnv.get().executorId().equals("driver")) {
      throw new AccessDeniedException(path.toString());
    }
    return super.open(path, bufferSize);
  }

  /** Hadoop's own status would look for the owner by the file's URI. */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus local = super.getFileStatus(path);
    return new FileStatus(
        local.getLen(),
        local.isDirectory(),
        1,
        local.getBlockSize(),
        local.getModificationTime(),
        0,
        FsPermission.getDefault(),
        "",
        "",
        local.getPath());
  }
}
