# An elastic `gangway cut` on three pods. docs/kubernetes.md says what to provide, and what each part is for.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gangway
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gangway
rules:
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  # The pods elect their driver with the Lease gangway-cut.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gangway
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: gangway
subjects:
  - kind: ServiceAccount
    name: gangway
---
# No traffic goes through this. It makes Kubernetes list the pods in EndpointSlices.
apiVersion: v1
kind: Service
metadata:
  name: cut
spec:
  clusterIP: None
  selector:
    job-name: cut
---
apiVersion: batch/v1
kind: Job
metadata:
  name: cut
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimit: 30
  # A pod succeeds only once the result is in place, so the job need not wait for pods that started too late to join.
  successPolicy:
    rules:
      - succeededCount: 1
  template:
    spec:
      serviceAccountName: gangway
      # With the service's name here, the pods are ranked by their indices.
      subdomain: cut
      restartPolicy: OnFailure
      # Each pod counts as a host, so without this a shard and its copy could be on one node.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              job-name: cut
      containers:
        - name: gangway
          image: registry.example/gangway:0.1
          command: [gangway, cut]
          args:
            - --kubernetes-service=cut
            - --slots-per-host=2
            - --min-np=2
            - --dataset=/data/graph
            - --parts=/data/graph/parts
            - --checkpoint=/data/checkpoint
            - --json
          env:
            - name: GANGWAY_SECRET_FILE
              value: /etc/gangway/secret
          volumeMounts:
            - name: secret
              mountPath: /etc/gangway
              readOnly: true
            - name: data
              mountPath: /data
      volumes:
        - name: secret
          secret:
            secretName: gangway
        - name: data
          persistentVolumeClaim:
            claimName: graph
