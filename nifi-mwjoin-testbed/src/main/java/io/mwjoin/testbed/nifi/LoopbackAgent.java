package io.mwjoin.testbed.nifi;

import io.mwjoin.testbed.system.Project;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.jar.Attributes;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Keeps a cluster node off the network. NiFi's cluster protocol listens on every address, whatever its properties say,
 * and in the testbed it has no authentication. This agent gives that one socket the loopback address.
 */
public final class LoopbackAgent implements ClassFileTransformer {
    private static final String SOCKET_FACTORY = "org/apache/nifi/io/socket/SocketUtils";
    private static final int DEFAULT_BACKLOG = 50;

    public static void premain(@Nullable String options, Instrumentation instrumentation) {
        instrumentation.addTransformer(new LoopbackAgent());
    }

    /** Returns the JVM option that loads the agent. */
    static String install(Path folder) throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.putValue("Premain-Class", LoopbackAgent.class.getName());
        attributes.put(
                Attributes.Name.CLASS_PATH,
                Project.jarOf(ClassReader.class.getName()).toUri().toString());
        return "-javaagent:" + Project.pack(LoopbackAgent.class, manifest, folder.resolve("loopback-agent.jar"));
    }

    @Override
    public byte @Nullable [] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
        if (!SOCKET_FACTORY.equals(name)) {
            return null;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(code)
                .accept(
                        new ClassVisitor(Opcodes.ASM9, writer) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access,
                                    String method,
                                    String descriptor,
                                    String signature,
                                    String[] exceptions) {
                                return new OnLoopback(
                                        super.visitMethod(access, method, descriptor, signature, exceptions));
                            }
                        },
                        0);
        return writer.toByteArray();
    }

    private static final class OnLoopback extends MethodVisitor {
        OnLoopback(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            if (owner.equals("java/net/ServerSocket") && name.equals("<init>") && descriptor.equals("(I)V")) {
                super.visitIntInsn(Opcodes.BIPUSH, DEFAULT_BACKLOG);
                super.visitMethodInsn(
                        Opcodes.INVOKESTATIC,
                        "java/net/InetAddress",
                        "getLoopbackAddress",
                        "()Ljava/net/InetAddress;",
                        false);
                super.visitMethodInsn(opcode, owner, name, "(IILjava/net/InetAddress;)V", false);
            } else {
                super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
            }
        }
    }
}
