# One port for gRPC and gRPC-Web. Calls with the same turnlog-match-id go to the same node.
static_resources:
  listeners:
    - name: turnlog
      address:
        socket_address: {address: 0.0.0.0, port_value: 7460}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: turnlog
                # Each watch holds a stream. At the default of 1,024 on a connection, a client
                # with that many watches could make no other call.
                http2_protocol_options: {max_concurrent_streams: 100000}
                route_config:
                  virtual_hosts:
                    - name: turnlog
                      domains: ["*"]
                      routes:
                        - match: {prefix: /}
                          route:
                            cluster: nodes
                            # A watch lasts as long as its match.
                            timeout: 0s
                            idle_timeout: 0s
                            hash_policy:
                              - header: {header_name: turnlog-match-id}
                            # Only calls that no node has begun: without a request_id, any
                            # other retry could be a second move.
                            retry_policy:
                              retry_on: connect-failure,refused-stream
                              num_retries: 2
                              host_selection_retry_max_attempts: 5
                              retry_host_predicate:
                                - name: envoy.retry_host_predicates.previous_hosts
                                  typed_config:
                                    "@type": type.googleapis.com/envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate
                      typed_per_filter_config:
                        envoy.filters.http.cors:
                          "@type": type.googleapis.com/envoy.extensions.filters.http.cors.v3.CorsPolicy
                          # Put your own site here.
                          allow_origin_string_match:
                            - safe_regex: {regex: 'https?://(localhost|127\.0\.0\.1)(:[0-9]+)?'}
                          allow_methods: POST,OPTIONS
                          allow_headers: authorization,content-type,grpc-timeout,traceparent,turnlog-match-id,x-grpc-web,x-user-agent
                          expose_headers: grpc-status,grpc-message,grpc-status-details-bin,turnlog-heartbeat-ms
                          max_age: "7200"
                http_filters:
                  - name: envoy.filters.http.cors
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.cors.v3.Cors
                  - name: envoy.filters.http.grpc_web
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.grpc_web.v3.GrpcWeb
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: nodes
      type: STRICT_DNS
      dns_lookup_family: V4_ONLY
      connect_timeout: 1s
      lb_policy: MAGLEV
      common_lb_config:
        consistent_hashing_lb_config: {use_hostname_for_hashing: true}
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options:
              # Envoy answers a client's pings itself, so it must notice a frozen node for them.
              # A node drops a peer that pings more often than every 5 s.
              connection_keepalive: {interval: 10s, timeout: 10s}
      # Each watch is an open request, and the default allows 1,024.
      circuit_breakers:
        thresholds:
          - {max_requests: 100000, max_pending_requests: 20000, max_retries: 1000}
      health_checks:
        - grpc_health_check: {}
          interval: 1s
          no_traffic_interval: 1s
          timeout: 2s
          healthy_threshold: 1
          unhealthy_threshold: 1
      load_assignment:
        cluster_name: nodes
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: node1, port_value: 7460}
              - endpoint:
                  address:
                    socket_address: {address: node2, port_value: 7460}
