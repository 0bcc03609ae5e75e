# The image is one of yours, with mcp-assay and a shell. The volume has listings/, and an empty reports/.
apiVersion: batch/v1
kind: Job
metadata:
  name: mcp-assay
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: scan
          image: registry.example/mcp-assay:0.3.0
          workingDir: /fleet
          command: [sh, -c]
          args:
            # Kubernetes counts from 0. A pod has done its work once it has written a report, whatever the verdict.
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              mcp-assay scan listings/*.json --shard "$shard/4" --format json --output "reports/$shard.json"
              test -s "reports/$shard.json"
          resources:
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: fleet, mountPath: /fleet}
      volumes:
        - name: fleet
          persistentVolumeClaim: {claimName: fleet}
